//! What is common to all routes: connections, middleware and request bodies.

mod connections;
mod guard;
mod observe;
mod router;
pub mod upload;

pub use connections::serve;
pub use router::SMALLEST_COMPRESSED;
