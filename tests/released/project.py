"""The project on which a release is recorded: the shop, with the code that is hardest to name."""

from tests.support.shop import ADA, BOB, GUARDED, build_shop

CODE = '''
    --- shop/stock.py
    """What is on the shelves."""
    from typing import overload

    class Shelf:
        """Holds items."""

        def __init__(self, size, *, cold=False):
            self._size = size

        @property
        def size(self):
            return self._size

        @size.setter
        def size(self, value):
            self._size = value

        @overload
        def take(self, what: int) -> int: ...
        @overload
        def take(self, what: str) -> str: ...
        def take(
            self,
            what,  # a number or a name
        ):
            def check(): return self.size > 0 and what not in ('', None)
            return what if check() else None

        class Label:
            async def show(self, *parts, **options): return f"{parts!r:>{8}}"

    class Fridge(Shelf):
        def take(self, what):
            return super().take(what)

    if Shelf:
        def restock(): return Fridge(1).take(2)
    else:
        def restock(): return None
    --- web/cart.ts
    /** The basket. */
    export class Cart<T extends { price: number }> {
      constructor(private items: T[] = []) {}
      get total(): number { return this.items.reduce((sum, item) => sum + item.price, 0) }
      set total(value: number) { throw new Error(`cannot be ${value}`) }
      *[Symbol.iterator]() { yield* this.items }
    }
    export const api = { load: async (id?: string) => new Cart().total }
    export default function () { return api.load('1') }
    --- web/View.jsx
    import { api } from './cart'
    export const View = memo(({ id }) => <p onClick={() => api.load(id)}>Cart {id}</p>)
    --- web/cart.test.ts
    import { Cart } from './cart'
    describe('a cart', () => {
      beforeEach(() => { new Cart() })
      it('costs 0.00 when empty', () => { expect(new Cart().total).toBe(0) })
    })
    --- tools/deploy.swift
    func deploy(_ target: String) {
        print("deploying to " + target)
    }
    '''
PYTHON = 'def greet():\n    """Sagt Grüße."""\n    return "café"\n'
SCRIPT = '// Sagt Grüße.\nexport function greet() { return "café – 5 €" }\n'
ENCODED = {
    "saved/bom.py": PYTHON.replace("\n", "\r\n").encode("utf-8-sig"),
    "saved/declared.py": f"# coding: koi8-r\n{PYTHON.encode('ascii', 'ignore').decode()}".replace(
        "caf", "кафе"
    ).encode("koi8-r"),
    "saved/latin.py": PYTHON.encode("latin-1"),
    "saved/wide.py": PYTHON.encode("utf-16"),
    "saved/wide.ts": SCRIPT.encode("utf-16"),
    "saved/windows.js": SCRIPT.encode("cp1252"),
}


def build(root):
    """On a branch whose last commit changes a signature and undoes a fix."""
    shop = build_shop(root)
    shop.git("remote", "add", "origin", "https://git.example/acme/shop")
    shop.git("config", "user.name", "Ada Lovelace")
    shop.commit(CODE, "Add stock and a front end", ADA)
    shop.commit(ENCODED, "Add greetings", BOB)
    shop.git("checkout", "-qb", "work")
    unguarded = GUARDED.replace("    if not items:\n        return empty_receipt(card)\n", "")
    edited = unguarded.replace("def charge(card, items)", "def charge(card, items, currency)")
    shop.commit({"shop/billing.py": edited}, "Charge in any currency", ADA)
    return shop
