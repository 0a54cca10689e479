# Budgets come from the board unless ram or flash is set here.
optimize: balanced
