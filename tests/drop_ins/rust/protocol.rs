//! The runner's side of conformance.py.

use std::fmt::Debug;

/// Why a request gets "error".
pub struct Refusal(pub String);

pub fn refusal(error: impl Debug) -> Refusal {
    Refusal(format!("{error:?}"))
}

fn values(argument: &str) -> impl Iterator<Item = &str> {
    argument.split(',').filter(|value| *value != "-")
}

pub fn one<const N: usize>(argument: &str) -> Result<[u8; N], Refusal> {
    let mut bytes = [0; N];
    hex::decode_to_slice(&argument[2..], &mut bytes).map_err(refusal)?;
    Ok(bytes)
}

pub fn many<const N: usize>(argument: &str) -> Result<Vec<[u8; N]>, Refusal> {
    values(argument).map(one).collect()
}

pub fn indices(argument: &str) -> Vec<u64> {
    values(argument)
        .map(|index| index.parse().unwrap())
        .collect()
}

pub fn serve(answer: impl Fn(&str, &[&str]) -> Result<String, Refusal>) {
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let words: Vec<_> = line.split(' ').collect();
        println!(
            "{}",
            answer(words[0], &words[1..]).unwrap_or_else(|why| format!("error {}", why.0))
        );
    }
}
