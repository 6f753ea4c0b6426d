//! The list of a network's parameters: what training initialises and what a model file must hold.

/// An index into a [`Layout`].
#[derive(Clone, Copy)]
pub struct Param(pub(super) usize);

#[derive(Clone, Copy)]
pub struct Linear {
    pub weight: Param,
    pub bias: Param,
}

#[derive(Clone, Copy)]
pub struct Norm {
    pub gain: Param,
    pub bias: Param,
    /// Added to the variance.
    pub epsilon: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The matrix of a linear layer, inputs by outputs.
    Weight,
    /// Embeddings, a row for each entry.
    Table,
    /// Everything else. It is small, and stays in f32.
    Small,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Init {
    Constant(f32),
    Normal {
        deviation: f32,
    },
    Uniform {
        limit: f32,
    },
    /// A convolution that starts close to copying its input.
    Kernel,
    /// Attention biases. `sloped` ones start out favouring near positions, and `causal` ones shut out later ones.
    Attention {
        sloped: bool,
        causal: bool,
    },
}

/// Where training gets a parameter's first values, and whether it changes them.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Fresh,
    Pretrained,
    Frozen,
}

#[derive(Clone)]
pub struct Spec {
    pub name: String,
    pub shape: [usize; 2],
    pub role: Role,
    pub init: Init,
    pub origin: Origin,
}

#[derive(Clone, Default)]
pub struct Layout {
    pub specs: Vec<Spec>,
}

impl Layout {
    pub fn param(&mut self, name: impl Into<String>, shape: [usize; 2], role: Role, init: Init) -> Param {
        self.specs.push(Spec { name: name.into(), shape, role, init, origin: Origin::Fresh });
        Param(self.specs.len() - 1)
    }

    /// `gain` is the starting size of the outputs relative to the inputs.
    pub fn linear(&mut self, name: &str, [inputs, outputs]: [usize; 2], gain: f32) -> Linear {
        let init = Init::Normal { deviation: gain / (inputs as f32).sqrt() };
        Linear {
            weight: self.param(format!("{name}.weight"), [inputs, outputs], Role::Weight, init),
            bias: self.param(format!("{name}.bias"), [1, outputs], Role::Small, Init::Constant(0.0)),
        }
    }

    pub fn weight_count(&self) -> usize {
        self.specs
            .iter()
            .filter(|spec| spec.role == Role::Weight)
            .map(|spec| spec.shape[0] * spec.shape[1])
            .sum()
    }

    /// About how many times as long as the default model the network takes for a word.
    pub fn effort(&self) -> usize {
        self.weight_count().div_ceil(2_000_000).max(1)
    }

    pub fn norm(&mut self, name: &str, width: usize) -> Norm {
        Norm {
            gain: self.param(format!("{name}.gain"), [1, width], Role::Small, Init::Constant(1.0)),
            bias: self.param(format!("{name}.bias"), [1, width], Role::Small, Init::Constant(0.0)),
            epsilon: 1e-5,
        }
    }
}

impl std::ops::Index<Param> for Layout {
    type Output = Spec;

    fn index(&self, param: Param) -> &Spec {
        &self.specs[param.0]
    }
}
