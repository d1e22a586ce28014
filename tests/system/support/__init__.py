"""What the system tests share. They also use the acceptance suite's `harness`."""
