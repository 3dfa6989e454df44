return amount * 2
