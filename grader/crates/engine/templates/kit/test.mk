
# Builds and tests the work in this folder. pathgrade-kit/README.md says more.
# Each line ends with a comment, so that it still works after Windows has added a CR to it.
GRADER ?= $(firstword $(wildcard pathgrade-kit/grader) grader)#

.PHONY: test #
test: #
# The grader builds with this Makefile too, and sets this variable when it does.
ifndef PATHGRADE_SANDBOX #
	@chmod +x pathgrade-kit/grader 2>/dev/null || true #
	@command -v "$(GRADER)" >/dev/null || { echo "There is no grader: pathgrade-kit/README.md says how to get it."; exit 2; } #
	@"$(GRADER)" test pathgrade-kit . --allow-missing-tools #
endif #
