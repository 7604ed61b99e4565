import unittest

import signals


class Filters(unittest.TestCase):
    def test_smooth(self):
        self.assertEqual(signals.smooth([0, 2, 6]), [1, 4, 6])

    def test_clip(self):
        self.assertEqual(signals.clip([1, 5], limit=2), [1, 2])
