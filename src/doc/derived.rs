//! Annotations whose types belong to the stages that make them, so that a new one changes nothing here.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde::{Serialize, Serializer};

trait Annotation: Any + Debug + erased_serde::Serialize + Send + Sync {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + Debug + PartialEq + Serialize + Send + Sync> Annotation for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

erased_serde::serialize_trait_object!(Annotation);

/// Each annotation has a type of its own, and the name that JSON gives it.
#[derive(Clone, Debug, Default)]
pub struct Derived(Vec<(&'static str, Arc<dyn Annotation>)>);

impl Derived {
    /// The annotation of this type, such as `Vec<Clause>`, if a stage has made it.
    pub fn get<T: Any>(&self) -> Option<&T> {
        self.0.iter().find_map(|(_, annotation)| (&**annotation as &dyn Any).downcast_ref())
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|(own, _)| *own == name)
    }

    pub fn insert<T>(&mut self, name: &'static str, annotation: T)
    where
        T: Any + Debug + PartialEq + Serialize + Send + Sync,
    {
        self.remove(name);
        self.0.push((name, Arc::new(annotation)));
    }

    pub(crate) fn remove(&mut self, name: &str) {
        self.0.retain(|(own, _)| *own != name);
    }
}

impl PartialEq for Derived {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(|((_, a), (_, b))| a.equals(&**b))
    }
}

impl Serialize for Derived {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, annotation)| (name, &**annotation)))
    }
}
