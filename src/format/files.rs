//! Opening and saving files, with errors that name them.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use super::ReadError;

pub type Reader = Box<dyn Read + Send>;

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot open {}: {}", .0.display(), .1)]
    Open(PathBuf, io::Error),
    #[error("{}, {}", if .0 == "-" { "standard input".into() } else { .0.to_string_lossy() }, .1)]
    Read(PathBuf, ReadError),
    #[error("cannot write {}: {}", .0.display(), .1)]
    Write(PathBuf, io::Error),
    #[error("{} is also read by this command, and would be lost; write to another file", .0.display())]
    Input(PathBuf),
}

/// Opens a file, and unpacks it if its name ends in `.gz`. `-` is standard input.
pub fn open(path: &Path) -> Result<Reader, FileError> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path).map_err(|cause| FileError::Open(path.into(), cause))?;
    Ok(if is_packed(path) { Box::new(flate2::read::MultiGzDecoder::new(file)) } else { Box::new(file) })
}

pub fn is_packed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

pub fn is_json_lines(path: &Path) -> bool {
    let unpacked = if is_packed(path) { path.with_extension("") } else { path.into() };
    unpacked.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
}

pub fn read_file<T>(path: &Path, read: impl FnOnce(Reader) -> Result<T, ReadError>) -> Result<T, FileError> {
    read(open(path)?).map_err(|cause| FileError::Read(path.into(), cause))
}

/// Links and other spellings of a path count as the file itself.
pub fn refuse_overwriting(
    output: &Path,
    inputs: impl IntoIterator<Item: AsRef<Path>>,
) -> Result<(), FileError> {
    let is_output = |input: &Path| match input == "-" {
        true => same_file::Handle::stdin()
            .ok()
            .zip(same_file::Handle::from_path(output).ok())
            .is_some_and(|(a, b)| a == b),
        false => same_file::is_same_file(input, output).unwrap_or(false),
    };
    // Opening a named pipe to compare it would wait for a writer.
    match output.is_file()
        && inputs
            .into_iter()
            .any(|input| (input.as_ref() == "-" || input.as_ref().is_file()) && is_output(input.as_ref()))
    {
        true => Err(FileError::Input(output.into())),
        false => Ok(()),
    }
}

/// Replaces a file in one step, so that a stop halfway leaves the old one whole.
pub fn write_whole(path: &Path, contents: &[u8]) -> Result<(), FileError> {
    let partial = path.with_added_extension(format!("{}.partial", std::process::id()));
    let written =
        File::create(&partial).and_then(|mut file| file.write_all(contents).and_then(|()| file.sync_all()));
    written
        .and_then(|()| std::fs::rename(&partial, path))
        .map_err(|cause| FileError::Write(path.into(), cause))
}
