//! Tells whether a program can draw on chance. This decides only how often it is run again.

use elf::ElfBytes;
use elf::endian::AnyEndian;
use memchr::memmem;

use crate::build::Program;
use model::text::decode;
use model::{Language, Work};

/// What could make two runs of a program differ.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    None,
    /// Random numbers, a process id, a timer or threads. These differ in every run.
    EveryRun,
    /// The time of day, which may be the same for a whole second.
    Clock,
}

/// The names by which one kind of program draws on chance, with spaces between them.
struct Names {
    clock: &'static str,
    every_run: &'static str,
}

const LIBRARY_FUNCTIONS: Names = Names {
    clock: "time gettimeofday clock_gettime _ZNSt6chrono3_V212system_clock3nowEv",
    every_run: "clock times timespec_get getpid getrandom getentropy arc4random arc4random_uniform \
                fork pthread_create thrd_create GOMP_parallel _ZNSt6chrono3_V212steady_clock3nowEv",
};
/// A static program holds most of those functions, whether or not it calls them.
const STATIC_FUNCTIONS: Names =
    Names { clock: "srand srandom srand48", every_run: "pthread_create" };
const PYTHON_MODULES: Names = Names {
    clock: "time datetime",
    every_run: "random secrets uuid threading multiprocessing concurrent",
};
const JAVA_WORDS: Names = Names {
    clock: "currentTimeMillis Instant LocalTime LocalDateTime Date Calendar",
    every_run: "Random random SecureRandom ThreadLocalRandom SplittableRandom randomUUID shuffle \
                nanoTime Thread Executors CompletableFuture parallel parallelStream",
};
const SHELL_WORDS: Names =
    Names { clock: "date EPOCHSECONDS srand", every_run: "RANDOM SRANDOM BASHPID shuf" };
/// Text that shows chance in any file: a device, a function, or part of a C++ symbol.
const FRAGMENTS: [&str; 4] = ["urandom", "/dev/random", "random_device", "_M_start_thread"];

impl Names {
    fn chance_in<'a>(&self, words: impl Iterator<Item = &'a str>) -> Chance {
        let clock: Vec<_> = self.clock.split(' ').collect();
        let every_run: Vec<_> = self.every_run.split(' ').collect();
        let mut chance = Chance::None;
        for word in words {
            if clock.contains(&word) {
                return Chance::Clock;
            }
            if every_run.contains(&word) {
                chance = Chance::EveryRun;
            }
        }
        chance
    }
}

/// What `program`, which was built from `work`, can draw on.
pub fn of(program: &Program, work: &Work) -> Chance {
    if let Some(code) = program.native_code() {
        // Machine code that cannot be read, as on macOS, may use anything.
        return in_symbols(code).unwrap_or(Chance::EveryRun).max(in_fragments(code));
    }
    // A harness's own timers and threads are not the student's.
    let files = match work {
        Work::Sources(submitted) => submitted,
        _ => &program.files,
    };
    files.files().map(|(path, bytes)| in_source(path, bytes)).max().unwrap_or(Chance::None)
}

fn in_symbols(code: &[u8]) -> Option<Chance> {
    let file = ElfBytes::<AnyEndian>::minimal_parse(code).ok()?;
    let (names, (symbols, strings)) = match file.dynamic_symbol_table().ok()? {
        Some(table) => (LIBRARY_FUNCTIONS, table),
        None => (STATIC_FUNCTIONS, file.symbol_table().ok()??),
    };
    let words = symbols.iter().filter_map(|symbol| strings.get(symbol.st_name as usize).ok());
    Some(names.chance_in(words))
}

fn in_source(path: &str, bytes: &[u8]) -> Chance {
    let chance = match Language::of(path) {
        Some(Language::Python) => in_python(&decode(bytes)),
        Some(Language::Java) => JAVA_WORDS.chance_in(words(&decode(bytes))),
        Some(Language::Shell) => in_shell(&decode(bytes)),
        None if bytes.starts_with(b"#!") => {
            let text = decode(bytes);
            in_python(&text).max(in_shell(&text))
        }
        _ => return Chance::None,
    };
    chance.max(in_fragments(bytes))
}

fn in_python(text: &str) -> Chance {
    let imports = text.lines().filter(|line| line.contains("import"));
    let chance = PYTHON_MODULES.chance_in(imports.flat_map(words));
    if text.contains("getpid") { chance.max(Chance::EveryRun) } else { chance }
}

fn in_shell(text: &str) -> Chance {
    let chance = SHELL_WORDS.chance_in(words(text));
    if text.contains("$$") { chance.max(Chance::EveryRun) } else { chance }
}

fn in_fragments(bytes: &[u8]) -> Chance {
    let is_found = FRAGMENTS.iter().any(|text| memmem::find(bytes, text.as_bytes()).is_some());
    if is_found { Chance::EveryRun } else { Chance::None }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
}
