"""Rich styles, in the terminal's own colours."""

# Each pole also has its sign, and a cursor its mark, for where there is no colour.
POSITIVE, NEGATIVE, FAINT, WARNING, ERROR, SUCCESS = "cyan", "magenta", "dim", "yellow", "red", "green"
