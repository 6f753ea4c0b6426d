//! Layers that rules derive from a dependency tree.

use crate::stage::Stage;

/// In the order in which they run. Each is given only where `layers` names it.
pub const STAGES: &[&dyn Stage] = &[];
