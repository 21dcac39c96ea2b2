"""Nodes of the shop that the page's tests look at."""

PAY, CART = "file:shop/pay.py", "file:shop/cart.py"
CHARGE = "function:shop/pay.py::charge"
VALIDATE = "function:shop/pay.py::validate"
CHECKOUT = "function:shop/cart.py::checkout"
