//! Every assignment's parser. What one accepts, its judge must accept the solver's answer to.
//! Seed it with the suites' cases: `cargo fuzz run inputs fuzz/corpus/inputs testcases/*/cases`.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| pathgrade::internal::fuzz::input(input));
