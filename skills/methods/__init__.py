"""The papers' maps and estimators, and the regressors that they are compared with."""
