"""Which O*NET tasks people bring to a chatbot. Chats pass through memory; only totals are kept."""
