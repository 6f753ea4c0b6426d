//! A finished reply, held until it has been sent.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use http_body::{Frame, SizeHint};

use super::admission::Admission;

/// A long reply is handed out in slices, so that compressing one takes the async runtime only a moment.
const SLICE: usize = 1 << 18;

pub struct Chunk {
    bytes: Bytes,
    /// If the bytes are compressed, their length when they are not.
    unpacked: Option<usize>,
}

impl From<Vec<u8>> for Chunk {
    fn from(mut bytes: Vec<u8>) -> Self {
        bytes.shrink_to_fit();
        Self { bytes: bytes.into(), unpacked: None }
    }
}

impl Chunk {
    /// For a large reply. Fresh memory for all of it costs more time than LZ4 does both ways. Each slice is packed
    /// alone, so that unpacking one takes the async runtime only microseconds.
    pub fn packed(bytes: &[u8]) -> Vec<Self> {
        let pack = |slice: &[u8]| Self {
            bytes: Bytes::copy_from_slice(&lz4_flex::block::compress(slice)),
            unpacked: Some(slice.len()),
        };
        bytes.chunks(SLICE).map(pack).collect()
    }

    /// The bytes of memory that it holds.
    pub fn held(&self) -> usize {
        self.bytes.len()
    }

    fn len(&self) -> usize {
        self.unpacked.unwrap_or(self.bytes.len())
    }

    fn into_bytes(self) -> Bytes {
        match self.unpacked {
            Some(length) => {
                lz4_flex::block::decompress(&self.bytes, length).expect("it was packed here").into()
            }
            None => self.bytes,
        }
    }
}

/// It keeps its place in the queue until it has been sent, since it holds memory until then.
pub struct Reply {
    pub(super) media_type: &'static str,
    chunks: VecDeque<Chunk>,
    pub(super) words: usize,
    pub(super) admission: Option<Arc<Admission>>,
}

impl Reply {
    pub const JSON: &str = "application/json";

    pub fn new(media_type: &'static str, chunks: impl IntoIterator<Item: Into<Chunk>>, words: usize) -> Self {
        let chunks = chunks.into_iter().map(Into::into).filter(|chunk| chunk.len() > 0).collect();
        Self { media_type, chunks, words, admission: None }
    }

    pub(super) fn held(&self) -> usize {
        self.chunks.iter().map(Chunk::held).sum()
    }

    pub fn json(value: &impl serde::Serialize, words: usize) -> Self {
        Self::new(Self::JSON, [serde_json::to_vec(value).expect("plain data serialises")], words)
    }
}

/// The connection drops the body once it has taken the last bytes, which it may then hold for long.
struct Admitted {
    bytes: Bytes,
    _admission: Option<Arc<Admission>>,
}

impl AsRef<[u8]> for Admitted {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl http_body::Body for Reply {
    type Data = Bytes;
    type Error = Infallible;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context,
    ) -> Poll<Option<Result<Frame<Bytes>, Infallible>>> {
        let chunk = match self.chunks.front_mut() {
            Some(chunk) if chunk.len() > SLICE => Some(chunk.bytes.split_to(SLICE)),
            _ => self.chunks.pop_front().map(Chunk::into_bytes),
        };
        let admitted = |bytes| Bytes::from_owner(Admitted { bytes, _admission: self.admission.clone() });
        Poll::Ready(chunk.map(|chunk| Ok(Frame::data(admitted(chunk)))))
    }

    fn is_end_stream(&self) -> bool {
        self.chunks.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.chunks.iter().map(|chunk| chunk.len() as u64).sum())
    }
}

#[cfg(test)]
mod tests {
    use http_body::Body;
    use http_body_util::BodyExt;

    use super::*;

    #[test]
    fn packed_and_plain_chunks_come_out_whole_and_in_order() {
        let text = (0..150_000).flat_map(|number: u32| number.to_string().into_bytes()).collect::<Vec<_>>();
        let reply = Reply::new(Reply::JSON, Chunk::packed(&text).into_iter().chain([text.clone().into()]), 0);
        assert_eq!(reply.size_hint().exact(), Some(2 * text.len() as u64));
        assert!(futures::executor::block_on(reply.collect()).unwrap().to_bytes() == text.repeat(2));
    }
}
