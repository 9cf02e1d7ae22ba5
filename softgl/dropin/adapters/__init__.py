"""One module for each library. `softgl.dropin.hooks` imports it when the library is imported."""
