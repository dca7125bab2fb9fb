"""What each column is, decided once: profiles describe, rules propose, and `resolve` chooses."""
