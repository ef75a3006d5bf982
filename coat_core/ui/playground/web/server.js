// The line to Streamlit. Its answers lag behind the pointer, so each edit has an id, and the server says which it heard.

export class Server {
  lastEdit = null;

  send(edit) {
    this.lastEdit = `${Date.now()} ${Math.random()}`;
    this.setStateValue("edit", { ...edit, id: this.lastEdit });
  }

  // Whether this answer knows all that the visitor has done on the board.
  isCurrent({ heard }, board) {
    return !board.moving && (this.lastEdit === null || heard === this.lastEdit);
  }
}
