"""Text in any script: tokens, their numbers, sentences, and case and spacing in output."""
