"""Reports, sweeps and the contract test."""
