PROGRAMS := prog5 dijkstras generate_map hexastar micromouse pathfinder
SUITES := prog5 dijkstras hexastar micromouse pathfinder
BUILT := $(or $(CARGO_TARGET_DIR),target)/release

.PHONY: all demo test audit bench clean

# The link to the grader is ./pathgrade, because grader/ is its source folder.
all:
	cargo build --release --locked -p pathgrade -p pathgrade-bins
	@for program in $(PROGRAMS); do ln -sf $(BUILT)/$$program $$program; done
	@ln -sf $(BUILT)/grader pathgrade
	@ln -sf testcases/prog5/cases/bfs/maze1.in maze1.in

demo: all
	./pathgrade batch dijkstras testcases/dijkstras/submissions --out grader-out --allow-missing-tools --allow-unsandboxed

test: all
	cargo test --workspace --locked
	@set -e; for suite in $(SUITES); do ./pathgrade test $$suite ./$$suite --strict --allow-missing-tools; done

audit: all
	@set -e; for suite in $(SUITES); do ./pathgrade audit $$suite --allow-missing-tools $(AUDIT_FLAGS); done

bench: all
	cargo run --release --locked -p pathgrade-bench -- $(SECTIONS)

clean:
	cargo clean
	rm -rf $(PROGRAMS) pathgrade maze1.in grader-out
