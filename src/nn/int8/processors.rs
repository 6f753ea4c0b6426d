//! Each processor's instruction for the dot product of four bytes, which `rten-simd` lacks.

use std::sync::LazyLock;

use rten_simd::isa::GenericIsa;
use rten_simd::{Isa, Simd};

use super::product::Product;

type Kernel = Box<dyn Fn(Product) + Send + Sync>;

/// Those that this processor can run, the fastest first.
pub fn kernels() -> impl Iterator<Item = Kernel> {
    native().into_iter().flatten().chain([Box::new(portable) as Kernel])
}

impl Product<'_> {
    pub fn dispatch(self) {
        static FASTEST: LazyLock<Kernel> = LazyLock::new(|| kernels().next().expect("one is portable"));
        FASTEST(self);
    }
}

fn portable(product: Product) {
    type Lanes = <GenericIsa as Isa>::I32;
    product.run::<_, 4, 2>(GenericIsa::new(), 0.0, |sums: Lanes, codes: Lanes, weights: Lanes| {
        let mut sums = sums.to_array();
        for ((sum, codes), weights) in sums.iter_mut().zip(codes.to_array()).zip(weights.to_array()) {
            let pairs = codes.to_ne_bytes().into_iter().zip(weights.to_ne_bytes());
            *sum += pairs.map(|(code, weight)| i32::from(code) * i32::from(weight as i8)).sum::<i32>();
        }
        sums.into()
    });
}

#[cfg(target_arch = "x86_64")]
fn native() -> [Option<Kernel>; 2] {
    use std::arch::x86_64::*;

    use rten_simd::isa::{Avx2Isa, Avx512Isa};

    #[target_feature(enable = "avx512f,avx512vl,avx512bw,avx512dq,avx512vnni")]
    fn vnni(isa: Avx512Isa, product: Product) {
        product.run::<_, 6, 4>(isa, 0.0, |sums, codes, weights| {
            _mm512_dpbusd_epi32(sums.0, codes.0, weights.0).into()
        });
    }

    #[target_feature(enable = "avx2,fma")]
    fn avx2(isa: Avx2Isa, product: Product) {
        product.run::<_, 4, 2>(isa, 0.0, |sums, codes, weights| {
            let pairs = _mm256_maddubs_epi16(codes.0, weights.0);
            _mm256_add_epi32(sums.0, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1))).into()
        });
    }

    // SAFETY: an `Isa` exists only where the processor has its features, and VNNI is checked here.
    let wide = Avx512Isa::new().filter(|_| is_x86_feature_detected!("avx512vnni"));
    [
        wide.map(|isa| Box::new(move |product: Product| unsafe { vnni(isa, product) }) as Kernel),
        Avx2Isa::new().map(|isa| Box::new(move |product: Product| unsafe { avx2(isa, product) }) as Kernel),
    ]
}

#[cfg(target_arch = "aarch64")]
fn native() -> [Option<Kernel>; 1] {
    use std::arch::aarch64::*;

    use rten_simd::isa::ArmNeonIsa;

    /// The instruction takes signed bytes on both sides, so the codes are lowered by 128.
    #[target_feature(enable = "dotprod")]
    fn signed_dot(isa: ArmNeonIsa, product: Product) {
        product.run::<_, 6, 4>(isa, 128.0, |mut sums: int32x4_t, codes, weights| {
            let codes = veorq_s32(codes, vdupq_n_s32(i32::from_ne_bytes([0x80; 4])));
            // SAFETY: it touches only these registers. Its intrinsic is not stable.
            unsafe {
                std::arch::asm!(
                    "sdot {sums:v}.4s, {codes:v}.16b, {weights:v}.16b",
                    sums = inout(vreg) sums,
                    codes = in(vreg) codes,
                    weights = in(vreg) weights,
                    options(pure, nomem, nostack),
                );
            }
            sums
        });
    }

    // SAFETY: the feature is checked here.
    let isa = ArmNeonIsa::new().filter(|_| std::arch::is_aarch64_feature_detected!("dotprod"));
    [isa.map(|isa| Box::new(move |product: Product| unsafe { signed_dot(isa, product) }) as Kernel)]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn native() -> [Option<Kernel>; 0] {
    []
}
