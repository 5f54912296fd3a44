//! A word that is a wide sum. Its digits are taken apart from the lowest up, and only as far
//! as something reads them.

use std::sync::Arc;

use scytale_client::lwe::WidePlan;
use scytale_client::wide::WideForm;

use super::Digit;
use super::deferred::Deferred;
use super::packed_work::PackedWork;
use super::randomizer::Randomizer;
use super::task::{Slot, Work};
use crate::audit::SUM_SITE;
use crate::backend::ReadStep;
use crate::{Ciphertext, Prediction};

pub(super) struct WideWord {
    /// Stands for the windows.
    pub windows: Digit,
    pub form: WideForm,
    pub width: u32,
    /// Whether the windows have been flooded, and may leave the run.
    pub is_hidden: bool,
    /// An argument has none.
    pub plan: Option<Arc<WidePlan>>,
    pub randomizer: Arc<Randomizer>,
}

impl WideWord {
    /// An argument that is the wide result of an earlier call.
    pub fn imported(
        ciphertext: &Ciphertext,
        form: &WideForm,
        randomizer: &Arc<Randomizer>,
    ) -> Self {
        let carried = |at| Digit {
            slot: Slot::carried(randomizer, ciphertext.digits(), at),
            ..Digit::default()
        };
        let windows: Vec<_> = (0..ciphertext.digits().len()).map(carried).collect();
        let work = Work::Packed(PackedWork::ImportSum, Arc::clone(randomizer));
        Self {
            windows: Deferred::intermediate(work, &Vec::from_iter(&windows)),
            form: form.clone(),
            width: ciphertext.width(),
            is_hidden: false,
            plan: None,
            randomizer: Arc::clone(randomizer),
        }
    }

    /// The log2 of a bound on the variance of each window, once it is hidden.
    pub fn log2_variance(&self) -> f64 {
        let flooded = f64::from(u8::from(self.randomizer.is_active()));
        let windows = self.plan.iter().flat_map(|plan| {
            let floods = plan.floods().iter().enumerate();
            floods.map(|(window, flood)| plan.window_variance(window) + flooded * flood)
        });
        windows.fold(f64::MIN_POSITIVE, f64::max).log2()
    }

    /// What an audit holds a digit of the sum to, as it reaches its blind rotation.
    fn prediction(&self, position: u32) -> Option<Prediction> {
        let (plan, parameters) = (self.plan.as_ref()?, self.randomizer.parameters());
        Some(Prediction {
            log2_failure: f64::NEG_INFINITY,
            log2_variance: plan
                .variance_at_bootstrap(parameters, position as usize)
                .log2(),
            log2_flooded_variance: None,
            site: SUM_SITE,
        })
    }

    /// The promises of its digits. No task is submitted until one of them is read.
    pub fn digits(&self) -> Vec<Digit> {
        let work = |work| Work::Packed(work, Arc::clone(&self.randomizer));
        let (mut digits, mut lower) = (Vec::new(), None);
        for position in 0.. {
            let step = ReadStep {
                form: self.form.clone(),
                word_width: self.width,
                digit_width: self.randomizer.parameters().digit_width(),
                position,
            };
            let operands: Vec<_> = [&self.windows].into_iter().chain(&lower).collect();
            let unread =
                Deferred::intermediate(work(PackedWork::NextDigit(step.clone())), &operands);
            let mut types: Vec<_> = step.word_digits().map(|(_, ty)| ty).collect();
            types.push(unread.ty);
            let (rotated, is_last) = (
                (&unread, step.width(), self.prediction(position)),
                step.is_last(),
            );
            let read = work(PackedWork::ReadDigit(step));
            let mut made = Deferred::after_rotation(rotated, read, &operands, &types);
            lower = made.pop();
            digits.extend(made);
            if is_last {
                break;
            }
        }
        digits
    }
}
