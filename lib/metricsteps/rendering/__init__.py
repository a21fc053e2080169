"""Format numbers, steps and tables as text, LaTeX, Markdown and HTML. No score is computed here."""
