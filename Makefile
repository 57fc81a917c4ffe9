PROGRAMS := prog5 dijkstras generate_map hexastar micromouse pathfinder
SUITES := prog5 dijkstras hexastar micromouse pathfinder
TARGET := $(or $(CARGO_TARGET_DIR),target)
BUILT := $(TARGET)/release
TESTED := $(TARGET)/debug

STATIC_TARGET := $(shell uname -m)-unknown-linux-gnu
STATIC_BUILT := $(TARGET)/$(STATIC_TARGET)/release
STATIC := RUSTFLAGS="-C target-feature=+crt-static" cargo build --release --locked -p pathgrade --target $(STATIC_TARGET)

.PHONY: all demo demo-server test test-slow audit bench static student wheel clean

# The link to the grader is ./pathgrade, because grader/ is its source folder.
all:
	cargo build --release --locked -p pathgrade -p pathgrade-bins
	@for program in $(PROGRAMS); do ln -sf $(BUILT)/$$program $$program; done
	@ln -sf $(BUILT)/grader pathgrade
	@ln -sf testcases/prog5/cases/bfs/maze1.in maze1.in

demo: all
	@scripts/demo.sh $(TARGET)/demo

demo-server: all
	@scripts/demo-server.sh $(TARGET)/demo-server

# These three use the programs that the tests build, which saves a second, optimised build.
test:
	cargo test --workspace --locked
	@set -e; for suite in $(SUITES); do $(TESTED)/grader test $$suite $(TESTED)/$$suite --strict --allow-missing-tools; done

test-slow:
	cargo test --workspace --locked -- --ignored
	$(MAKE) audit AUDIT_FLAGS=--hunt

audit:
	cargo test --workspace --locked --no-run
	@set -e; for suite in $(SUITES); do $(TESTED)/grader audit $$suite --allow-missing-tools $(AUDIT_FLAGS); done

bench: all
	cargo run --release --locked -p pathgrade-bench -- $(SECTIONS)

# For lab machines and Gradescope. It holds the suites, with their example solutions.
static:
	$(STATIC)
	mkdir -p dist && cp $(STATIC_BUILT)/grader dist/grader

# For students: it holds no suite at all, and works with a kit from `grader init --public`.
student:
	$(STATIC) --no-default-features
	mkdir -p dist/student && cp $(STATIC_BUILT)/grader dist/student/grader

# The same for `pipx install`. It needs maturin.
wheel:
	maturin build --release --out dist/student

clean:
	cargo clean
	rm -rf $(PROGRAMS) pathgrade maze1.in grader-out dist
