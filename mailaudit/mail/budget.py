"""What reading one message may cost, however it is spread over its parts."""

MAX_TEXT_BYTES = 512 << 10
MAX_PARAMETER_CHARS = 500_000
MAX_PARSED_LINES = 200_000
MAX_WRAPPERS = 10
MAX_WRAPPED_BYTES = 8 << 20


class Budget:
    def __init__(self) -> None:
        self.text_bytes = MAX_TEXT_BYTES
        self._parameter_chars = MAX_PARAMETER_CHARS
        self._parsed_lines = MAX_PARSED_LINES
        self.parts = 0
        self._wrappers, self._wrapped_bytes = MAX_WRAPPERS, MAX_WRAPPED_BYTES
        self.problems: list[str] = []

    def note(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def affords_parameters(self, header: str) -> bool:
        # At each semicolon the email package may go over the whole header again, if at far greater speed.
        cost = len(header) + header.count(";") * (10 + len(header) // 40)
        if cost > self._parameter_chars:
            self.note(f"its MIME parameters take more than {MAX_PARAMETER_CHARS:,} characters")
            return False
        self._parameter_chars -= cost
        return True

    def affords_parsing(self, lines: bytes, depth: int) -> bool:
        self._parsed_lines -= (max(lines.count(b"\n"), lines.count(b"\r")) + len(lines) // 40) * (1 + depth // 5)
        if self._parsed_lines < 0:
            self.note(f"its headers and boundaries take more than {MAX_PARSED_LINES:,} lines")
        return self._parsed_lines >= 0

    def affords_unwrapping(self, size: int, count: int) -> bool:
        if count > self._wrappers or size > self._wrapped_bytes:
            self.note(f"it has more than {MAX_WRAPPERS} wrapped parts, or {MAX_WRAPPED_BYTES >> 20} MB of them")
            return False
        self._wrappers, self._wrapped_bytes = self._wrappers - count, self._wrapped_bytes - size
        return True
