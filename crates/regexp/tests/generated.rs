//! Holds the engines to each other on seeded random patterns.

mod common;

use common::{Engines, compile, flags, units, validate};
use glowplug_regexp::Outcome;

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick<'a>(&mut self, choices: &'a str) -> &'a str {
        choices.split(' ').nth(self.below(choices.split(' ').count())).unwrap()
    }

    fn pattern(&mut self, depth: u32) -> String {
        let alternatives = [1, 1, 2, 3][self.below(4)];
        let alternative = |_| (0..self.below(4)).map(|_| self.term(depth)).collect::<String>();
        (0..alternatives).map(alternative).collect::<Vec<_>>().join("|")
    }

    fn term(&mut self, depth: u32) -> String {
        let atom = match self.below(10) {
            0 => return self.pick(r"^ $ \b \B").into(),
            1 if depth > 0 => return format!("{}{})", self.pick("(?= (?! (?<= (?<!"), self.pattern(depth - 1)),
            2..=4 if depth > 0 => format!("{}{})", self.pick("( ( (?: (?i:"), self.pattern(depth - 1)),
            _ => self.pick(r"a a b b c ab A é ā 😀 . \w \W \s \S [ab] [^a] [^ac] [b-ā] \ud83d \ude00 \n \1 \2").into(),
        };
        atom + self.pick("       * * + + ? *? +? ?? {2} {0,2} {2,} {1,3}? {5}")
    }

    fn text(&mut self) -> Vec<u16> {
        let wide = self.below(2) == 0;
        let alphabet = units(if wide { "aaabbcA\n é😀āĀ\u{2028}" } else { "aaaabbbcAB\n éÉ" });
        let length = [3, 8, 20][self.below(3)];
        (0..self.below(length)).map(|_| alphabet[self.below(alphabet.len())]).collect()
    }
}

#[test]
fn engines_agree() {
    let (mut random, mut engines, mut matches) = (Random(1), Engines::new(), 0);
    for _ in 0..4000 {
        let (pattern, flags) = (units(&random.pattern(2)), flags(random.pick("   i m s u u iu v y mu")));
        if validate(&pattern, flags).is_ok() {
            for _ in 0..4 {
                let text = random.text();
                matches += usize::from(engines.run(&pattern, flags, &text, random.below(3)).0 == Outcome::Match);
            }
        }
    }
    assert!(matches > 4000, "only {matches} runs matched");
}

#[test]
fn validating_and_compiling_find_the_same_errors() {
    let mut random = Random(2);
    let pieces = r"( ) (? (?< > [ [ ] ] ^ - -- && \ \q{ \p{L} \k< \u \c { } 1 , | * ? a i : = \d \P{ 😀";
    for _ in 0..30000 {
        let pattern = units(&(0..random.below(7)).map(|_| random.pick(pieces)).collect::<String>());
        let flags = flags(random.pick(" u v iv"));
        assert_eq!(validate(&pattern, flags).err(), compile(&pattern, flags).err());
    }
}

/// A sticky pattern takes no shortcut to its start.
#[test]
fn searching_finds_the_first_start_that_matches() {
    let (mut random, mut engines) = (Random(3), Engines::new());
    for _ in 0..1500 {
        let pattern =
            units(&format!("{}{}{}{}", random.term(1), random.term(1), random.pick(r"\n A b"), random.term(0)));
        if validate(&pattern, flags("")).is_ok() {
            let text = [random.text(), random.text()].concat();
            let mut attempts = (0..=text.len()).map(|start| engines.run(&pattern, flags("y"), &text, start));
            let first =
                attempts.find(|(outcome, _)| *outcome == Outcome::Match).unwrap_or((Outcome::NoMatch, Vec::new()));
            assert_eq!(engines.run(&pattern, flags(""), &text, 0), first, "/{}/", String::from_utf16_lossy(&pattern));
        }
    }
}
