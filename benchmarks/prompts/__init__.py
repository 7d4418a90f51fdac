"""The prompt benchmark: prompts as animators type them, each with a geometric test. Never trained on."""
