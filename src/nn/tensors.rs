//! Named arrays in a safetensors file, with a checksum. Model files and checkpoints are both these.

use std::collections::BTreeMap;
use std::io::{Read, Seek, SeekFrom};

use bytes::Bytes;
use safetensors::tensor::{Metadata, TensorView};
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Over every array's values.
const CHECKSUM: &str = "checksum";
/// Over every array's name, type and shape, and the values of the [`MANIFEST_PARTS`]. It needs no weights.
pub(super) const MANIFEST_CHECKSUM: &str = "manifest_checksum";
pub(super) const MANIFEST_PARTS: [&str; 3] = ["treeline_format", "card", "manifest"];

#[derive(Debug, thiserror::Error)]
pub enum TensorError {
    #[error("it is cut short, or is no treeline file ({0})")]
    Container(#[from] SafeTensorError),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("its checksum does not match, so it is damaged")]
    Damaged,
    #[error("it has format version {0}, and this treeline reads up to {newest}; upgrade treeline", newest = super::stored::FORMAT_VERSION)]
    Version(u32),
    #[error("it lacks `{0}`")]
    Missing(String),
    #[error("`{name}` is invalid: {cause}")]
    Invalid { name: String, cause: String },
}

impl TensorError {
    pub fn invalid(name: &str, cause: impl ToString) -> Self {
        Self::Invalid { name: name.to_owned(), cause: cause.to_string() }
    }
}

pub trait Element: bytemuck::Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => { $(impl Element for $type { const DTYPE: Dtype = Dtype::$dtype; })* };
}
elements!(u8 => U8, i8 => I8, u32 => U32, u64 => U64, f32 => F32);
#[cfg(feature = "train")]
elements!(half::f16 => F16, half::bf16 => BF16);

#[derive(Clone)]
struct Tensor {
    dtype: Dtype,
    shape: Vec<usize>,
    data: Bytes,
}

#[derive(Clone, Default)]
pub struct Tensors(BTreeMap<String, Tensor>);

impl Tensors {
    /// The arrays share `file`'s memory.
    pub fn parse(file: &Bytes) -> Result<Self, TensorError> {
        let tensors = Self::parse_foreign(file)?;
        match tensors.list::<u64>(CHECKSUM)? == [tensors.checksum()] {
            true => tensors.checked_against_manifest(),
            false => Err(TensorError::Damaged),
        }
    }

    /// Reads every array's name and shape, and the values of only those that describe the file.
    pub(super) fn parse_without_weights(mut file: impl Read + Seek) -> Result<Self, TensorError> {
        let length = file.seek(SeekFrom::End(0))?;
        let mut read = |start: u64, bytes: u64| {
            if start.saturating_add(bytes) > length {
                return Err(SafeTensorError::InvalidHeaderLength.into());
            }
            let mut buffer = vec![0; bytes as usize];
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut buffer)?;
            Ok::<_, TensorError>(buffer)
        };
        let header_bytes = u64::from_le_bytes(bytemuck::pod_read_unaligned(&read(0, 8)?));
        let header: Metadata = serde_json::from_slice(&read(8, header_bytes)?)
            .map_err(SafeTensorError::InvalidHeaderDeserialization)?;
        let origin = 8 + header_bytes;
        if origin.checked_add(header.data_len() as u64) != Some(length) {
            return Err(SafeTensorError::MetadataIncompleteBuffer.into());
        }
        let mut tensors = Self::default();
        for (name, info) in header.tensors() {
            let (start, end) = info.data_offsets;
            let describes = name == MANIFEST_CHECKSUM || MANIFEST_PARTS.contains(&name.as_str());
            let data =
                if describes { read(origin + start as u64, (end - start) as u64)? } else { Vec::new() };
            tensors
                .0
                .insert(name, Tensor { dtype: info.dtype, shape: info.shape.clone(), data: data.into() });
        }
        tensors.checked_against_manifest()
    }

    /// Files before version 4 have no such checksum.
    fn checked_against_manifest(self) -> Result<Self, TensorError> {
        let stored =
            self.shape(MANIFEST_CHECKSUM).map(|_| self.list::<u64>(MANIFEST_CHECKSUM)).transpose()?;
        match stored.is_none_or(|stored| stored == [self.manifest_checksum()]) {
            true => Ok(self),
            false => Err(TensorError::Damaged),
        }
    }

    fn manifest_checksum(&self) -> u64 {
        let contents = self.0.iter().filter(|(name, _)| *name != CHECKSUM && *name != MANIFEST_CHECKSUM);
        contents.fold(0, |seed, (name, Tensor { dtype, shape, data })| {
            let shape = shape.iter().flat_map(|&size| (size as u64).to_le_bytes()).collect::<Vec<_>>();
            let dtype = dtype.to_string();
            let values = if MANIFEST_PARTS.contains(&name.as_str()) { &data[..] } else { &[] };
            let parts = [name.as_bytes(), dtype.as_bytes(), &shape, values];
            parts.into_iter().fold(seed, |seed, part| xxh3_64_with_seed(part, seed))
        })
    }

    /// Opens a file that another program wrote, which has no checksum.
    pub fn parse_foreign(file: &Bytes) -> Result<Self, TensorError> {
        let shared = |(name, view): (String, TensorView)| {
            (
                name,
                Tensor { dtype: view.dtype(), shape: view.shape().into(), data: file.slice_ref(view.data()) },
            )
        };
        Ok(Self(SafeTensors::deserialize(file)?.tensors().into_iter().map(shared).collect()))
    }

    pub fn into_file(mut self) -> Vec<u8> {
        self.insert(MANIFEST_CHECKSUM, &[1], &[self.manifest_checksum()]);
        self.insert(CHECKSUM, &[1], &[self.checksum()]);
        let views = self.0.iter().map(|(name, tensor)| {
            let view = TensorView::new(tensor.dtype, tensor.shape.clone(), &tensor.data);
            (name, view.expect("`insert` checks the shape"))
        });
        safetensors::serialize(views, None).expect("valid tensors serialise")
    }

    pub fn checksum(&self) -> u64 {
        let contents = self.0.iter().filter(|(name, _)| *name != CHECKSUM);
        contents.fold(0, |seed, (_, tensor)| xxh3_64_with_seed(&tensor.data, seed))
    }

    pub fn insert<T: Element>(&mut self, name: &str, shape: &[usize], values: &[T]) {
        assert_eq!(shape.iter().product::<usize>(), values.len());
        let data = Bytes::copy_from_slice(bytemuck::cast_slice(values));
        self.0.insert(name.to_owned(), Tensor { dtype: T::DTYPE, shape: shape.into(), data });
    }

    pub fn insert_list<T: Element>(&mut self, name: &str, values: &[T]) {
        self.insert(name, &[values.len()], values);
    }

    pub fn insert_json(&mut self, name: &str, value: &impl Serialize) {
        self.insert_list(name, &serde_json::to_vec(value).expect("plain data serialises"));
    }

    pub fn extend(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn shape(&self, name: &str) -> Option<&[usize]> {
        self.0.get(name).map(|tensor| &tensor.shape[..])
    }

    pub fn holds<T: Element>(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|tensor| tensor.dtype == T::DTYPE)
    }

    /// The bytes of an array that must be of this type and, if one is given, of this shape.
    pub fn bytes<T: Element>(&self, name: &str, shape: Option<&[usize]>) -> Result<Bytes, TensorError> {
        let tensor = self.0.get(name).ok_or_else(|| TensorError::Missing(name.to_owned()))?;
        let shape = shape.unwrap_or(&tensor.shape);
        if tensor.dtype != T::DTYPE || tensor.shape != shape {
            let cause = format!("expected {} {shape:?}, found {} {:?}", T::DTYPE, tensor.dtype, tensor.shape);
            return Err(TensorError::invalid(name, cause));
        }
        Ok(tensor.data.clone())
    }

    pub fn list<T: Element>(&self, name: &str) -> Result<Vec<T>, TensorError> {
        Ok(bytemuck::pod_collect_to_vec(&self.bytes::<T>(name, None)?))
    }

    pub fn floats(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>, TensorError> {
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(&self.bytes::<f32>(name, Some(shape))?);
        match values.iter().all(|value| value.is_finite()) {
            true => Ok(values),
            false => Err(TensorError::invalid(name, "it holds a number that is not finite")),
        }
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, TensorError> {
        serde_json::from_slice(&self.bytes::<u8>(name, None)?)
            .map_err(|cause| TensorError::invalid(name, cause))
    }
}
