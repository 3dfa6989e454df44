def main(amount):
    return amount * 2
