description: No table, so that the arm is free to gesture.
table: false
