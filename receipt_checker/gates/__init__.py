"""Each gate says what its change is and what it must show. The engine does the rest."""
