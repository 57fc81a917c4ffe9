//! What the grader's container allows, from its control groups of either version.

use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::machine::Shortage;

/// The files that limit a group's memory. Above `memory.high`, a program almost stops.
const MEMORY_LIMITS: [&str; 3] = ["memory.max", "memory.high", "memory.limit_in_bytes"];

/// The limits that the grader and all of its commands share.
pub struct Container {
    /// The bytes of memory. Without a container, this is the machine's.
    pub memory: Option<u64>,
    counters: Vec<(Shortage, Counter)>,
}

impl Container {
    /// The container of this process.
    pub fn find() -> Container {
        let read = |path| fs::read_to_string(path).unwrap_or_default();
        Container::of(&read("/proc/self/cgroup"), &read("/proc/self/mountinfo"), Path::new("/proc"))
    }

    fn of(groups: &str, mounts: &str, proc: &Path) -> Container {
        let files = |controller, names: &[&str]| -> Vec<PathBuf> {
            let folders = folders(groups, mounts, controller);
            folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name))).collect()
        };
        let installed = Counter::first([proc.join("meminfo")], "MemTotal:");
        let limits = files("memory", &MEMORY_LIMITS).into_iter();
        let limits = limits.filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok());
        let memory = limits.chain(installed.and_then(|kib| Some(kib.read()? * 1024))).min();

        let mut kills = files("memory", &["memory.events", "memory.oom_control"]);
        kills.push(proc.join("vmstat"));
        let counters = [
            (Shortage::Memory, Counter::first(kills, "oom_kill")),
            (Shortage::Processes, Counter::first(files("pids", &["pids.events"]), "max")),
        ];
        let counters = counters.into_iter().filter_map(|(what, counter)| Some((what, counter?)));
        Container { memory, counters: counters.collect() }
    }

    /// How often the kernel has killed or refused a process, for each thing that ran out.
    pub fn shortages(&self) -> Vec<(Shortage, Option<u64>)> {
        self.counters.iter().map(|(what, counter)| (*what, counter.read())).collect()
    }
}

/// The folder of our group for `controller`, and then each visible one above it.
fn folders(groups: &str, mounts: &str, controller: &str) -> Vec<PathBuf> {
    let lists = |list: &str| list.split(',').any(|name| name == controller);
    // Each line is `number:controllers:path`. Version 2 names no controllers.
    let groups = || groups.lines().filter_map(|line| line.split_once(':')?.1.split_once(':'));
    let version_1 = groups().find(|(controllers, _)| lists(controllers));
    let Some((_, group)) = version_1.or_else(|| groups().find(|(names, _)| names.is_empty()))
    else {
        return Vec::new();
    };
    for line in mounts.lines() {
        // The fields are in proc_pid_mountinfo(5).
        let fields: Vec<_> = line.split(' ').collect();
        let [_, _, _, root, mount_point, .., kind, _, options] = fields[..] else { continue };
        let is_ours = if version_1.is_some() {
            kind == "cgroup" && lists(options)
        } else {
            kind == "cgroup2"
        };
        if is_ours && let Ok(below) = Path::new(group).strip_prefix(root) {
            return below.ancestors().map(|path| Path::new(mount_point).join(path)).collect();
        }
    }
    Vec::new()
}

/// A number in a file of `key number` lines. The file stays open, as it is read around each run.
struct Counter {
    file: File,
    key: &'static str,
}

impl Counter {
    /// In the first of `paths` that has `key`.
    fn first(paths: impl IntoIterator<Item = PathBuf>, key: &'static str) -> Option<Counter> {
        let files = paths.into_iter().filter_map(|path| File::open(path).ok());
        files.map(|file| Counter { file, key }).find(|counter| counter.read().is_some())
    }

    fn read(&self) -> Option<u64> {
        let mut bytes = [0; 8192];
        let length = self.file.read_at(&mut bytes, 0).ok()?;
        let mut words = str::from_utf8(&bytes[..length]).ok()?.split_ascii_whitespace();
        words.find(|word| *word == self.key)?;
        words.next()?.parse().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The memory and the counts of a machine with `files`. `@` in `mounts` is its root.
    fn read(groups: &str, mounts: &str, files: &[(&str, &str)]) -> (Option<u64>, Vec<u64>) {
        let root = tempfile::tempdir().unwrap();
        let machine = [("meminfo", "MemTotal:  4 kB\n"), ("vmstat", "pgfault 1\noom_kill 9\n")];
        for (path, text) in machine.iter().chain(files) {
            let path = root.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let mounts = mounts.replace('@', root.path().to_str().unwrap());
        let container = Container::of(groups, &mounts, root.path());
        (container.memory, container.shortages().iter().filter_map(|(_, count)| *count).collect())
    }

    #[test]
    fn in_version_2_the_smallest_limit_above_our_group_counts() {
        let mounts = "30 23 0:26 / @/cg rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate";
        let files = [
            ("cg/job/memory.max", "768\n"),
            ("cg/job/step/memory.max", "max\n"),
            ("cg/job/step/memory.events", "low 0\nmax 7\noom 3\noom_kill 2\noom_group_kill 0\n"),
            ("cg/job/pids.events", "max 5\n"),
        ];
        assert_eq!(read("0::/job/step\n", mounts, &files), (Some(768), vec![2, 5]));
    }

    #[test]
    fn in_version_1_a_container_may_see_only_its_own_group() {
        let mounts = "1 0 0:1 / @/unified rw - cgroup2 cgroup2 rw\n\
                      2 0 0:2 /docker/a1 @/memory ro master:9 - cgroup cgroup rw,memory";
        let files = [
            ("memory/memory.limit_in_bytes", "512\n"),
            ("memory/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n"),
        ];
        assert_eq!(read("4:memory:/docker/a1\n0::/\n", mounts, &files), (Some(512), vec![1]));
    }

    #[test]
    fn with_no_groups_the_machine_is_the_container() {
        assert_eq!(read("", "", &[]), (Some(4096), vec![9]));
    }
}
