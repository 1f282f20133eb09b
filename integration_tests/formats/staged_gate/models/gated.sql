select id, amount, day from main.raw
