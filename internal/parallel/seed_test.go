package parallel

import _ "example.org/root2h5/internal/testing/seeded"
