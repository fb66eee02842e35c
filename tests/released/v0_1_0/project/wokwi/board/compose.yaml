services: { other: tool }
