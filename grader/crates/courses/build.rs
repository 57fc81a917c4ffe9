//! Rebuilds the grader when `testcases/` changes. Cargo would not notice a new file to embed.

fn main() {
    println!("cargo::rerun-if-changed=testcases");
}
