"""An LLM's advice: prompts, backends and the budgeted repair loop."""
