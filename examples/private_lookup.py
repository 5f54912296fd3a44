"""Looks up a price without telling the server which product it is for.

The server holds the catalogue in the clear, and sees only a ciphertext of the product's code.
"""

import scytale
from scytale import U16, Bool, Secret, Tensor

CODES = [1203, 1877, 2450, 3001, 4786, 5120, 7007, 9314]
PRICES = [499, 1250, 89, 15900, 2399, 650, 7100, 325]


@scytale.compile
def price_of(
    code: Secret[U16], codes: Tensor[[8], U16], prices: Tensor[[8], U16]
) -> tuple[Bool, U16]:
    for listed, price in zip(codes, prices, strict=True):
        if listed == code:
            return True, price
    return False, 0


def main() -> None:
    client = scytale.ClientKey.generate()
    server_key = client.server_key()
    for code in (4786, 1234):
        query = price_of.encrypt(client, code=code)
        answer = price_of.evaluate(server_key, **query, codes=CODES, prices=PRICES)
        found, price = client.decrypt(answer)
        print(f"product {code}: {price if found else 'not listed'}")


if __name__ == "__main__":
    main()
