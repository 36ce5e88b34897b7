"""MADDPG: actors that see the state, and central critics that see every action too."""
