"""Does each filed message belong where it lies?"""
