//! Holds the solvers to each other and to an oracle.
