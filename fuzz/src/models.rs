//! The loaders of model and grammar files. The checksum is skipped, or no change would get past it.
#![no_main]

use serde_json::{Value, json};
use treeline::internals::engine::{Content, Job, Options, WorkerPool, predict};
use treeline::internals::model::Model;
use treeline::internals::nn::Tensors;
use treeline::internals::stage::{Ability, Task};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(tensors) = Tensors::parse_foreign(&file.to_vec().into()) else { return };
    let Ok(model) = Model::from_tensors(&tensors, Default::default()) else { return };
    let can = |ability| model.abilities().contains(&ability);
    let task = Task {
        confidence: can(Ability::Confidence),
        k: can(Ability::K).then_some(2),
        likelihood: can(Ability::SentenceScores),
        trace: can(Ability::Trace),
        ..Task::default()
    };
    if let Ok(job) = Job::for_model(&model, Options { task, ..Options::default() }) {
        predict(&WorkerPool::inline(), &job, Content::Text("The cat didn't sleep. Go".into()))
            .expect("no task panics");
    }
});

/// Changes one value deep in a JSON part. `dice` is used up on the way.
fn change(value: &mut Value, dice: usize) {
    let roll = dice % 6;
    let rest = dice / 6;
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let count = fields.len();
            fields.values_mut().skip(dice % count).take(1).for_each(|field| change(field, dice / count));
        }
        Value::Array(items) if !items.is_empty() => match (roll, items.len()) {
            (0, count) => items.truncate(if rest % 2 == 0 { 0 } else { count - 1 }),
            (1, count) => items.push(items[rest % count].clone()),
            (_, count) => change(&mut items[rest % count], rest / count),
        },
        Value::Bool(flag) => *flag = !*flag,
        Value::String(text) => *text = ["", "_", " ", "é↑", "root", "a\tb"][roll].into(),
        Value::Number(number) if roll < 2 => {
            *value = json!(number.as_f64().unwrap_or(0.0) as i32 as i64 + [1, -1][roll])
        }
        _ => {
            *value =
                json!([0, 1, 2, 16, 64, 4096, u32::MAX, u64::MAX, -0.5, 1e30, null, [0]])[rest % 12].take()
        }
    }
}

// A change of bytes seldom leaves the container and the JSON parts readable, so most changes are made inside those.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let dice = (seed as usize).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 8;
    let changed = Tensors::parse_foreign(&data[..size].to_vec().into())
        .ok()
        .filter(|_| seed % 3 > 0)
        .and_then(|mut tensors| {
            let parts = tensors
                .names()
                .filter(|&name| name != "card")
                .filter_map(|name| Some((name.to_owned(), tensors.json::<Value>(name).ok()?)));
            let mut parts: Vec<_> =
                parts.filter(|(_, value)| value.is_object() || value.is_array()).collect();
            let (name, mut value) = parts.swap_remove(dice.checked_rem(parts.len())?);
            change(&mut value, dice / 8);
            tensors.insert_json(&name, &value);
            Some(tensors.into_file()).filter(|file| file.len() <= most.min(data.len()))
        });
    let Some(file) = changed else { return libfuzzer_sys::fuzzer_mutate(data, size, most) };
    data[..file.len()].copy_from_slice(&file);
    file.len()
});
