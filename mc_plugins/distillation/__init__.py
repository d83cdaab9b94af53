"""A Hugging Face QA model as a teacher: what it makes of each question, computed once and kept."""
