"""The live model: it takes each filed message in place, and says where the next belongs."""
