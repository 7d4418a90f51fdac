"""Notes in words: text to tokens, tokens to clauses, and clauses to notes. A grammar, with no model behind it."""
