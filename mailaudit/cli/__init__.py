"""The command line: parse a call, run a job, show the result."""
