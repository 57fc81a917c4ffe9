use proptest::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::*;

/// Reads an input's numbers. `None` if it is not valid.
type Reader = fn(&str) -> Option<Vec<i64>>;

/// A program that fails on any number from 50 up.
struct Trial(Reader);

impl TextTrial for Trial {
    fn fails(&mut self, input: &str) -> bool {
        self.0(input).is_some_and(|numbers| numbers.iter().any(|&number| number >= 50))
    }

    fn is_spent(&self) -> bool {
        false
    }
}

fn rows(input: &str) -> Option<Vec<Vec<i64>>> {
    input.lines().map(|line| line.split(' ').map(|word| word.parse().ok()).collect()).collect()
}

/// The rows under a first line, if `shape` gives their number and width from that line.
fn table(input: &str, shape: fn(&[i64]) -> Option<(i64, i64)>) -> Option<Vec<i64>> {
    let rows = rows(input)?;
    let (header, body) = rows.split_first()?;
    let (height, width) = shape(header)?;
    let fits = body.len() as i64 == height && body.iter().all(|row| row.len() as i64 == width);
    fits.then(|| body.concat())
}

fn written(header: &str, rows: impl Iterator<Item = impl AsRef<[i64]>>) -> String {
    let mut text = format!("{header}\n");
    for row in rows {
        text += &(row.as_ref().iter().map(i64::to_string).collect::<Vec<_>>().join(" ") + "\n");
    }
    text
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn items_go_together_with_their_count(
        mut numbers in prop::collection::vec(-99..50i64, 36),
        bad in 0..36usize,
    ) {
        numbers[bad] = 87;
        let layouts: [(&str, usize, Reader, &str); 4] = [
            ("36", 36, |it| table(it, |h| (h.len() == 1).then(|| (1, h[0]))), "1\n50\n"),
            ("36", 1, |it| table(it, |h| (h.len() == 1).then(|| (h[0], 1))), "1\n50\n"),
            ("6", 6, |it| table(it, |h| (h.len() == 1).then(|| (h[0], h[0]))), "1\n50\n"),
            ("4 9", 9, |it| table(it, |h| (h.len() == 2).then(|| (h[0], h[1]))), "1 1\n50\n"),
        ];
        for (header, width, reader, smallest) in layouts {
            let input = written(header, numbers.chunks(width));
            prop_assert_eq!(shrink(&mut Trial(reader), &input), smallest);
        }
    }

    #[test]
    fn any_text_is_read_back_whole_and_can_be_mutated_and_shrunk(
        input in "[0-3 \\naé-]{0,30}",
        seed: u64,
    ) {
        prop_assert_eq!(&Text::parse(&input).to_string(), &input);
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut mutant = input;
        for _ in 0..20 {
            mutant = mutate(&mutant, &mut random);
        }
        let reader: Reader = |input| input.contains('é').then(|| vec![50]);
        let shrunk = shrink(&mut Trial(reader), &mutant);
        prop_assert_eq!(shrunk.contains('é'), mutant.contains('é'));
        prop_assert!(shrunk.len() <= mutant.len());
    }
}
