"""Which intrinsic an instruction is at one place in the code. What cannot be proved is unknown."""
