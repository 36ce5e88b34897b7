"""Prompt templates, few-shot examples and the task suite."""
