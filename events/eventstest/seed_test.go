package eventstest_test

import _ "example.org/root2h5/internal/testing/seeded"
