"""What each column holds, understood in one place. `table.Columns` is the way in."""
