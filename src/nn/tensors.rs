//! Named arrays in a safetensors file, with a checksum. Model files and checkpoints are both these.

use std::collections::BTreeMap;

use bytes::Bytes;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64_with_seed;

const CHECKSUM: &str = "checksum";

#[derive(Debug, thiserror::Error)]
pub enum TensorError {
    #[error("it is cut short, or is no treeline file ({0})")]
    Container(#[from] safetensors::SafeTensorError),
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
            true => Ok(tensors),
            false => Err(TensorError::Damaged),
        }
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
