"""The work behind the methods of `Run` and `Project`, a module to a job."""
